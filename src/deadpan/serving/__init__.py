"""Running a detector beyond one process."""
