"""`settings.yaml` in the home, which is optional."""

from typing import Annotated

from pydantic import Field, ValidationError

from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.catalogue import described
from odor_pipeline.home import Home
from odor_pipeline.models.settings import Settings
from odor_pipeline.yaml_files import documents


class Options(Settings):
    promotion_margin: Annotated[float, Field(ge=0, le=1)] = 0.005
    word_vectors: str | None = None  # a pretrained file, absolute or relative to the home
    # What `odor run` keeps up to date besides the served model.
    experiments: list[str] = ["predictor-spectra", "debnath-quick", "debnath-qcm"]
    skip: list[str] = []  # assets that it builds only when something else needs them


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
