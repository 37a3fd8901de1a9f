"""Parts from the user's own detector, as Python objects or as COCO and YOLO files."""

from logicad_rules.sources import needing

with needing("measuring detections", "vision"):
    from logicad_perception.external.detector import measure_detections
    from logicad_perception.external.files import DetectionFiles

__all__ = ["DetectionFiles", "measure_detections"]
