"""What workspace.yaml loads."""

import os
from pathlib import Path

from qforecast_assets.orchestration.abandoned_runs import announce_process
from qforecast_assets.orchestration.assemble import build_definitions

# The processes that load this are those that start the UI's runs.
if home := os.environ.get("DAGSTER_HOME"):
    announce_process(home)
defs = build_definitions(Path(os.environ.get("QFORECAST_STUDY", "qforecast-demo")).resolve())
