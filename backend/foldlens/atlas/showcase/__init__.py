"""What a first visit is shown: a painted structure, a gallery and stories, all chosen from the atlas by score."""
