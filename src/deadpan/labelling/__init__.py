"""What a few labels can do without torch: choosing rows, estimating shares, adapting a detector."""
