from tests.service import BAD, GOOD, KIT, MARKUP, PATIENCE, board, browser, eventually, kit, page

__all__ = ["BAD", "GOOD", "KIT", "MARKUP", "PATIENCE", "board", "browser", "eventually", "kit", "page"]
