"""Which of the job `refresh`'s assets a run needs. Dagster would run them all, at a third of a second each."""

from collections.abc import Iterable
from dataclasses import dataclass

import dagster as dg

from odor_pipeline.defs.jobs import REFRESHED
from odor_pipeline.defs.metadata import data_version
from odor_pipeline.defs.partitions import DATA_VERSION_TAG
from odor_pipeline.errors import unknown
from odor_pipeline.steps.pipeline import STEPS, standing_results
from odor_pipeline.steps.state import State

LEADERBOARD = "leaderboard"


@dataclass(frozen=True)
class Selector:
    repository: dg.RepositoryDefinition
    instance: dg.DagsterInstance
    state: State

    def default_assets(self) -> set[str]:
        """All but those under `skip` in the settings, unless another asset needs them."""
        skipped = set(self.state.options.skip)
        if mistaken := skipped - set(STEPS):
            raise unknown("asset under `skip` in settings.yaml", min(mistaken), STEPS)
        # The leaderboard compares whatever results there are, and so asks for none.
        return self.with_inputs(set(REFRESHED) - skipped - {LEADERBOARD}) | ({LEADERBOARD} - skipped)

    def with_inputs(self, assets: Iterable[str]) -> set[str]:
        """These assets and all that they are made from, less any that needs sources that are out of reach."""
        found = self._resolve(dg.AssetSelection.assets(*assets).upstream())
        return {name for name in found if self.state.online or not STEPS[name].published}

    def outdated(self, assets: set[str]) -> set[str]:
        """Those that have work to do, and those downstream of them."""
        changed = [name for name in assets if not self.is_current(name)]
        return self._resolve(dg.AssetSelection.assets(*changed).downstream()) & assets

    def is_current(self, asset: str, partition: str = "") -> bool:
        """Whether its results stand, and Dagster knows it: a run may be killed between the two records."""
        results = standing_results(self.state, asset, partition)
        recorded = self._recorded(asset, partition)
        if results is None or recorded.get(DATA_VERSION_TAG) != data_version(results):
            return False
        if not partition and self._shows_as_failed(asset):
            return False
        provenance = dg.DataProvenance.from_tags(recorded)
        if not provenance or provenance.code_version != STEPS[asset].code_version:
            return False
        parents = self.repository.asset_graph.get(dg.AssetKey(asset)).parent_keys
        if parents != provenance.input_data_versions.keys():
            return False
        then = {key.to_user_string(): version.value for key, version in provenance.input_data_versions.items()}
        inputs = then.keys() & REFRESHED
        return all(self._recorded(name).get(DATA_VERSION_TAG, then[name]) == then[name] for name in inputs)

    def _shows_as_failed(self, asset: str) -> bool:
        """It does after a run that ended before reaching it, even if what that run was for has been undone."""
        for record in self.instance.get_asset_records([dg.AssetKey(asset)]):
            last_planned, made = record.asset_entry.last_run_id, record.asset_entry.last_materialization
            if last_planned and made and made.run_id != last_planned:
                run = self.instance.get_run_by_id(last_planned)
                return bool(run and run.is_failure_or_canceled)
        return False

    def _recorded(self, asset: str, partition: str = "") -> dict[str, str]:
        """The tags of the latest materialisation."""
        which = dg.AssetRecordsFilter(dg.AssetKey(asset), [partition] if partition else None)
        events = [record.asset_materialization for record in self.instance.fetch_materializations(which, 1).records]
        return dict(events[0].tags or {}) if events and events[0] else {}

    def _resolve(self, selection: dg.AssetSelection) -> set[str]:
        names = {key.to_user_string() for key in selection.resolve(self.repository.asset_graph)}
        return names & set(REFRESHED)
