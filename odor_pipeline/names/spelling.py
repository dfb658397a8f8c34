"""One key for all the ways in which a name or CAS number is typed."""

import re
import unicodedata

_LETTERS = {"α": "alpha", "β": "beta", "ß": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "ω": "omega"}
_TYPED = str.maketrans(
    _LETTERS | dict.fromkeys("‐‑–—−", "-") | dict.fromkeys("®™©", "") | {"±": "+/-", "’": "'", "′": "'"}
)
_PUNCTUATION = str.maketrans("", "", " \t-_.,;:()[]{}")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[\s,.()\[\]-]+(?=\d)")
_SHORT_PREFIX = re.compile(r"^([abg])[- ]|^(ortho|meta|para)[- ]")
_SHORT_PREFIXES = {"a": "alpha", "b": "beta", "g": "gamma", "ortho": "o", "meta": "m", "para": "p"}
_CAS = re.compile(r"(?:cas\W*)?0*([1-9]\d{1,6})(\s*-\s*|\s+|)(\d\d)(\s*-\s*|\s+|)(\d)")
_TRAILING_PREFIX = re.compile(
    r"(.+?)[\s,-]+((?:alpha|beta|gamma|delta|ortho|meta|para|laevo|dextro|[ld]|cis|trans)(?:[ -]\d)?)-?"
)
_ONE_ENANTIOMER = re.compile(
    r"\([-+]\)|\(\d*[a-z]?[rs][,)-]|,\d+[a-z]?[rs][,)]|(^|[ -])([dlrs]|laevo|levo|dextro)[- ]| ([dl]|laevo|dextro)$"
)
_RACEMIC = re.compile(r"\(\+/?-\)|\(\.\+/?-\.\)|\b(dl|rac|racemic)\b|\(\d*(rs|sr)[,)]")
_NATURAL = re.compile(
    r"\b(oils?|absolute|abs|extract|resinoid|resin|concrete|tincture|oleoresin|essence|eo|terpenes)\b"
)


def plain(name: str) -> str:
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name.lower().translate(_TYPED)).translate(_TYPED)
    return name.lower().strip()


def cas_number(written: str) -> str | None:
    """With its hyphens, if the text has the shape of one."""
    found = _CAS.fullmatch(plain(written))
    return f"{found[1]}-{found[3]}-{found[5]}" if found else None


def key_of(name: str) -> str:
    """With no case, marks, spaces or punctuation, apart from what tells one substance from another."""
    name = plain(name).removesuffix("(tm)").replace("sulph", "sulf")
    name = name.replace("(+/-)", "±").replace("(+-)", "±").replace("(-)", "−")
    name = name.replace("-,", "/")  # in NIST's names, `phenyl-, methyl ester` is not `phenylmethyl ester`
    name = _SHORT_PREFIX.sub(lambda found: _SHORT_PREFIXES[found[1] or found[2]], name)
    return _BETWEEN_DIGITS.sub("/", name).translate(_PUNCTUATION)


def keys_to_try(name: str) -> list[str]:
    """As it is written, and then in the usual order of words if it is in NIST's or a perfumer's."""
    name = plain(name)
    forms = [name, name.removesuffix("(r)"), _uninverted(name)]
    if found := _TRAILING_PREFIX.fullmatch(name):  # ionone beta
        forms.append(f"{found[2]}-{found[1]}")
    return list(dict.fromkeys(map(key_of, forms)))


def _uninverted(name: str) -> str:
    """`Butanoic acid, 2-methyl-, ethyl ester` is ethyl 2-methylbutanoate."""
    parent, *parts = re.split(r",\s+", name)
    prefixes = [part for part in parts if part.endswith("-")]
    others = " ".join(part for part in parts if not part.endswith("-"))
    stereo = "".join(part for part in prefixes if re.fullmatch(r"\([^a-df-qt-y]+\)-|cis-|trans-", part))
    parent = "".join(part for part in prefixes if part not in stereo) + parent
    if others.endswith(" ester") and parent.endswith("ic acid"):
        return f"{others.removesuffix('ester')}{stereo}{parent.removesuffix('ic acid')}ate"
    return f"{stereo}{parent} {others}"


def names_one_enantiomer(name: str) -> bool:
    return bool(_ONE_ENANTIOMER.search(plain(name))) and not names_a_racemate(name)


def names_a_racemate(name: str) -> bool:
    return bool(_RACEMIC.search(plain(name)))


def names_a_natural(name: str) -> bool:
    return bool(_NATURAL.search(plain(name)))


def is_code(name: str) -> bool:
    """A CAS number or a database's key, which no chemist would call a substance."""
    has_a_word = re.search(r"[A-Za-z]{4}", name)
    return (
        not has_a_word
        or bool(re.search(r"\d{4}|\d{3}-\d|^unii|^[A-Z]{14}-|^(?=.*\d)[A-Z0-9]{8,}$", name, re.ASCII))
        or name.lower().startswith(("unii", "inchi="))
    )


def tidied(name: str) -> str:
    """With no words in capitals, and none of NIST's full stops."""
    name = re.sub(r"[A-Z]{4,}", lambda found: found[0].lower(), name).replace(".+/-.", "±")
    return re.sub(r"\.(alpha|beta|gamma|delta)\.", r"\1", name)
