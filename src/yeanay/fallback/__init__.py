"""A larger model that answers what ours is unsure of, and the hand-over of its work."""
