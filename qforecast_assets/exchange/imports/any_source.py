"""What `import` does with its argument."""

from pathlib import Path

from qforecast_assets.exchange.imports.bundles import import_bundle
from qforecast_assets.exchange.imports.options import Options
from qforecast_assets.exchange.imports.published import import_frozen_folder, import_published
from qforecast_assets.exchange.imports.question_sets import import_file
from qforecast_assets.exchange.proof.bundle import is_bundle
from qforecast_assets.study.folder import StudyFolder


def import_source(study: StudyFolder, source: str, options: Options) -> list[str]:
    path = Path(source)
    if source == "published":
        return import_published(study)
    if is_bundle(path):
        return import_bundle(study, path, options.name)
    return import_frozen_folder(study, path, options) if path.is_dir() else import_file(study, path, options)
