"""What every asset is given. None of it takes run config, which a browser carries from one study's UI to another's."""

from collections.abc import Iterator
from pathlib import Path

import dagster as dg
from dagster_duckdb import DuckDBResource

from qforecast_assets.orchestration.abandoned_runs import claim_run
from qforecast_assets.orchestration.execution import RunJob
from qforecast_assets.planning.freshness import repair_study
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.store import DUCKDB_CONFIG

OpenStudy = dg.ResourceParam[StudyFolder]


def resources_for(root: Path, run_job: RunJob) -> dict[str, object]:
    @dg.resource(config_schema={}, required_resource_keys={"duckdb"}, description=f"The study in {root}.")
    def study(context: dg.InitResourceContext) -> Iterator[StudyFolder]:
        if context.instance and context.run:
            claim_run(context.instance, context.run)
        # The inner `with` closes the connection after a failure, which the resource does not.
        with context.resources.duckdb.get_connection() as connection, connection:
            repair_study(folder := StudyFolder(root, connection))
            yield folder

    duckdb = DuckDBResource(database=":memory:", connection_config=dict(DUCKDB_CONFIG))
    fixed = dg.ResourceDefinition.hardcoded_resource
    return {
        "study": study,
        "duckdb": fixed(duckdb, "In memory, because the data is in Parquet: no file lock is ever contended."),
        "run_job": fixed(run_job, "Gives the earlier steps that a backfill needs a run of their own."),
    }
