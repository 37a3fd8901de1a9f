from tests.server.scenery import board, browser, kit, page

__all__ = ["board", "browser", "kit", "page"]
