"""`settings.yaml` in the home, which is optional."""

from typing import Annotated

import yaml
from pydantic import Field, ValidationError

from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.catalogue import described
from odor_pipeline.home import Home
from odor_pipeline.models.settings import Settings


class Options(Settings):
    promotion_margin: Annotated[float, Field(ge=0, le=1)] = 0.005
    word_vectors: str | None = None  # a pretrained file, absolute or relative to the home
    # What `odor run` keeps up to date besides the served model.
    experiments: list[str] = ["predictor-spectra", "debnath-quick", "debnath-qcm"]
    skip: list[str] = []  # assets that it builds only when something else needs them


def read_options(home: Home) -> Options:
    path = home.settings
    try:
        return Options.model_validate((yaml.safe_load(path.read_bytes()) if path.exists() else None) or {})
    except ValidationError as error:
        raise OdorError(f"{path}: {described(error)}") from error
    except yaml.YAMLError as error:
        raise OdorError(f"{path}: {' '.join(str(error).split())}") from error
