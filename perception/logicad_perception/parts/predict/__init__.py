"""From a photo and a part model to detections."""
