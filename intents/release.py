"""The version of both the full install and the small client."""

VERSION = "0.1.0"
