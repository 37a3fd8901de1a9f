from tests.service import board, browser, kit, page

__all__ = ["board", "browser", "kit", "page"]
