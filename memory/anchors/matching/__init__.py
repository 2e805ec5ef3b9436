"""Finding an anchor again once its code has changed."""
