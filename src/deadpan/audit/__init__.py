"""What in labelled data would inflate a score: leaks, copies, conflicts and imbalance."""
