"""The state behind the Studio page."""
