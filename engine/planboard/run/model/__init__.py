"""What a run is: its events, the records that they add up to, and the commands that it takes."""
