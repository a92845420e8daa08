"""What workspace.yaml loads."""

import os
from pathlib import Path

from qforecast_assets.orchestration.assemble import build_definitions

defs = build_definitions(Path(os.environ.get("QFORECAST_STUDY", "qforecast-demo")).resolve())
