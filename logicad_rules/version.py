"""The version, which is part of every result's hash. Reading it from the package's metadata takes 20 ms."""

VERSION = "0.1.0"
