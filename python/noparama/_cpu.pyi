supported: str
