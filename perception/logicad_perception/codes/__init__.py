"""Barcodes and print, read from the photo at its full resolution. What is in doubt is not reported."""
