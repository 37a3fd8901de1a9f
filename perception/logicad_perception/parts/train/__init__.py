"""From marked references to a part model. Only this needs torch and the published models."""
