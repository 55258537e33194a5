"""A run as one HTML file that replays offline."""
