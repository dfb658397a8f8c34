"""`settings.yaml` in the home, which is optional."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field, ValidationError, field_validator

from odor_pipeline.errors import OdorError, unknown
from odor_pipeline.experiments.catalogue import described
from odor_pipeline.home import Home
from odor_pipeline.models.settings import Settings
from odor_pipeline.sources.download import SOURCES
from odor_pipeline.sources.published import CATALOGUES
from odor_pipeline.yaml_files import documents


class Options(Settings):
    promotion_margin: Annotated[float, Field(ge=0, le=1)] = 0.005
    word_vectors: str | None = None  # a pretrained file, absolute or relative to the home
    # What `odor run` keeps up to date besides the served model.
    experiments: list[str] = ["predictor-spectra", "debnath-quick", "debnath-qcm"]
    skip: list[str] = []  # assets that it builds only when something else needs them
    sources: list[str] | None = None  # the published ones to use, beside the inbox; by default, all

    @field_validator("sources")
    @classmethod
    def _published_sources(cls, names: list[str] | None) -> list[str] | None:
        if names is None:
            return None
        if mistaken := set(names) - {*SOURCES, "inbox"}:
            raise ValueError(str(unknown("source", min(mistaken), [*SOURCES, "inbox"])))
        return sorted(set(names) - {"inbox"})

    def left_out(self, sources: Iterable[str]) -> list[str]:
        """Those of these that are not to be used."""
        if self.sources is None:
            return []
        return [name for name in sources if name in {*SOURCES, "starter"} and name not in self.sources]

    def scores_on_inbox(self, kind: str) -> bool:
        """Whether a served model of this kind may lack published data to be judged on."""
        if kind in ("perception", "blend"):
            return self.sources is not None
        has_no_catalogue = len(self.left_out(CATALOGUES)) == len(CATALOGUES)
        return has_no_catalogue or (kind == "spectrum" and bool(self.left_out(["massbank"])))


def read_options(home: Home) -> Options:
    path = home.settings
    try:
        found = documents(path.read_bytes()) if path.exists() else []
        if len(found) > 1:
            raise ValueError("expected one set of keys and values, with no `---`")
        return Options.model_validate(found[0] if found else {})
    except ValidationError as error:
        raise OdorError(f"{path}: {described(error)}") from error
    except ValueError as error:
        raise OdorError(f"{path}: {error}") from error
