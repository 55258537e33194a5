"""What a run does next. It notes events and asks for jobs; the driver stores the events and starts the jobs."""
