from tests.service import COMMAND

__all__ = ["COMMAND"]
