"""The saved folder and the detector that runs it. Nothing here imports torch."""
