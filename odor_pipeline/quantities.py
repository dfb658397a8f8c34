"""What can be measured of a smell, and in which units."""

import re
from dataclasses import dataclass, field
from math import inf, log10

from odor_pipeline.errors import OdorError

USUAL_DILUTION = 0.01

# DREAM 2025's words, which a trained panel rated, and DREAM 2015's.
RATED_WORDS = """green cucumber herbal mint woody pine floral powdery fruity citrus tropical berry peach sweet
caramellic vanilla brownspice smoky burnt roasted grainy meaty nutty fatty coconut waxy dairy buttery cheesy sour
fermented sulfurous garlic_onion earthy mushroom musty ammonia fishy fecal rotten_decay rubber phenolic animal
medicinal cooling sharp chlorine alcoholic plastic ozone metallic"""
DREAM_2015_WORDS = """bakery sweet fruit fish garlic spices cold sour burnt acid warm musky sweaty ammonia_urinous
decayed wood grass flower chemical"""

# The catalogues' descriptor for each of DREAM 2025's words that they write otherwise.
NAMESAKES = {
    "ammonia": "ammoniacal",
    "brownspice": "spicy",
    "fecal": "animal",
    "garlic_onion": "alliaceous",
    "grainy": "bready",
    "mint": "minty",
    "rubber": "rubbery",
    "sharp": "pungent",
}

_SCALE = re.compile(r"([-+]?\d+(?:\.\d+)?)\s*(?:to|-|–|\.\.+|…)\s*([-+]?\d+(?:\.\d+)?)")


@dataclass(frozen=True, eq=False)
class Quantity:
    name: str
    unit: str  # that it is stored and learned in
    reference: str  # the source on whose scale it is predicted and on whose values it is scored, if it is in use
    bounds: tuple[float, float] = (-inf, inf)
    rated: bool = False  # by a panel: on a scale, and at a dilution
    profile: tuple[str, ...] = ()  # its columns, if it has one for each of several words
    units: dict[str, float] = field(default_factory=dict)  # if it is a logarithm: the size of each plain unit

    @property
    def columns(self) -> tuple[str, ...]:
        return self.profile or (self.name,)

    def standard(self, value: float, unit: str) -> float:
        """A value in this quantity's own unit. `unit` may be a scale, such as `1 to 9`."""
        low, high = self.bounds
        if self.rated:
            return low + (high - low) * share_of_scale(value, unit)
        if unit != self.unit:
            size = self.size_of(unit)
            if value <= 0:
                raise OdorError(f"{value:g} {unit} is not above zero")
            value = log10(value) + log10(size)
        if not low <= value <= high:
            raise OdorError(f"{value:g} is outside the possible range of {low:g} to {high:g} ({self.unit})")
        return value

    def size_of(self, unit: str) -> float:
        plain = unit.replace("µ", "u").replace("μ", "u").replace(" ", "").lower()
        sizes = {name.lower(): size for name, size in self.units.items()}
        if plain not in sizes:
            raise OdorError(f"{unit!r} is none of the units {', '.join(self.units)}")
        return sizes[plain]


def share_of_scale(value: float, scale: str) -> float:
    least, most = scale_of(scale)
    if not least <= value <= most:
        raise OdorError(f"{value:g} is outside the scale of {scale}")
    return (value - least) / (most - least)


def scale_of(written: str) -> tuple[float, float]:
    found = _SCALE.fullmatch(written.strip().replace("−", "-"))
    if not found or float(found[1]) >= float(found[2]):
        raise OdorError(f"{written!r} is not a scale from its least to its most, such as `0 to 10`")
    return float(found[1]), float(found[2])


VAPOR_PRESSURE = Quantity(
    "log_vapor_pressure",
    "log10 mmHg",
    "physprop",
    (-20, 8),
    units={"mmHg": 1, "Torr": 1, "Pa": 0.00750062, "hPa": 0.750062, "mbar": 0.750062, "kPa": 7.50062},
)
THRESHOLD_WATER = Quantity(
    "log_threshold_water",
    "log10 mg/L",
    "li",
    (-12, 6),
    units={"mg/L": 1, "mg/kg": 1, "ppm": 1, "ug/L": 1e-3, "ug/kg": 1e-3, "ppb": 1e-3, "ng/L": 1e-6},
)
THRESHOLD_AIR = Quantity("log_threshold_air", "log10 ppm", "abraham", (-12, 6), units={"ppm": 1, "ppb": 1e-3})
SUBSTANTIVITY = Quantity(
    "log_substantivity", "log10 h", "goodscents", (-2, 4), units={"h": 1, "hours": 1, "min": 1 / 60, "days": 24}
)
# Of the curve of intensity against the concentration in air. They are predicted only to inform other quantities.
DOSE_CEILING = Quantity("dose_ceiling", "intensity", "wakayama")
DOSE_MIDPOINT = Quantity("dose_midpoint", "log10 concentration", "wakayama")
ODOROUS = Quantity("odorous", "1 or 0", "mayhew", (0, 1))
INTENSITY = Quantity("intensity", "0 to 100", "dream2015", (0, 100), rated=True)
PLEASANTNESS = Quantity("pleasantness", "0 to 100", "dream2015", (0, 100), rated=True)
RATINGS = Quantity(
    "ratings", "0 to 5", "dream2025", (0, 5), rated=True, profile=tuple(f"r_{word}" for word in RATED_WORDS.split())
)
WORDS_2015 = Quantity(
    "words_2015",
    "0 to 100",
    "dream2015",
    (0, 100),
    rated=True,
    profile=tuple(f"w_{word}" for word in DREAM_2015_WORDS.split()),
)

# In the order in which they are predicted: each is given the predictions of the unrated ones before it.
QUANTITIES = [
    VAPOR_PRESSURE,
    THRESHOLD_WATER,
    DOSE_CEILING,
    DOSE_MIDPOINT,
    SUBSTANTIVITY,
    THRESHOLD_AIR,
    ODOROUS,
    INTENSITY,
    PLEASANTNESS,
    RATINGS,
    WORDS_2015,
]
BY_COLUMN = {column: quantity for quantity in QUANTITIES for column in quantity.columns}
UNSHOWN = {DOSE_CEILING.name, DOSE_MIDPOINT.name}  # no user sees them

# Of two blends: 0 if people call them the same, and 1 if wholly different.
DISTANCE = Quantity("distance", "0 to 1", "pommix", (0, 1), rated=True)
