"""Teaching a small student what larger detectors know (Hinton et al. 2015)."""
