# TEMPORARY: use sandbox.documents.yaml.writing
from sandbox.documents.yaml.writing import to_yaml as to_yaml
