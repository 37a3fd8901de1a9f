"""The measures. Every module here is loaded with the engine, so none imports NumPy or OpenCV at its top."""
