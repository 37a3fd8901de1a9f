"""What an editor needs, as functions over unsaved text. The page and the language server share them.

Offsets are into a file's tidied text, as those of a `Span` are.
"""
