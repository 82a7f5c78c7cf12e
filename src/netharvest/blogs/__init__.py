"""Blog communities from shared subscriptions."""
