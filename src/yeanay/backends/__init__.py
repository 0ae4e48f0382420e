"""Back ends turn text into logits. They know nothing of profiles, replies or HTTP."""
