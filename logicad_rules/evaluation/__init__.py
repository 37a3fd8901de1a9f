"""How well a rule file judges labelled products: labels, then scores, then tables."""
