"""What the web UI and the daemon load."""

from odor_pipeline.defs.project import project
from odor_pipeline.home import Home
from odor_pipeline.steps.state import State

defs = project(State(Home.current()))
