# TEMPORARY: use sandbox.documents.yaml.tree.Map and sandbox.documents.yaml.errors.HELM
from sandbox.documents.yaml.errors import HELM as HELM
from sandbox.documents.yaml.tree import Map as Map
