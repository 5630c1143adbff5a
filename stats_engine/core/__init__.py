"""What methods share: ranking, curves, placements, resampling and intervals."""
