from .api.authoring import analyse_rules, generate_samples, init, suggest_rules
from .api.deploying import promote, roll_back, serve
from .api.extracting import extract, extract_to, load, load_records, read, read_to
from .api.judging import calibrate, evaluate, explain
from .api.labelling import export_tasks, import_labels, pick
from .api.learning import train, train_many
from .cluster.options import RunOptions
from .errors import EigenRayError
from .reading.limits import Limits
from .reading.ocr import OcrSettings
from .serving.settings import ServingSettings
from .training.settings import TrainingSettings
from .training.sources import Source

__all__ = [
    "EigenRayError",
    "Limits",
    "OcrSettings",
    "RunOptions",
    "ServingSettings",
    "Source",
    "TrainingSettings",
    "analyse_rules",
    "calibrate",
    "evaluate",
    "explain",
    "export_tasks",
    "extract",
    "extract_to",
    "generate_samples",
    "import_labels",
    "init",
    "load",
    "load_records",
    "pick",
    "promote",
    "read",
    "read_to",
    "roll_back",
    "serve",
    "suggest_rules",
    "train",
    "train_many",
]
