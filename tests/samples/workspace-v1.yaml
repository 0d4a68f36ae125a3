# Saved by version 1. Every later release must open this file: never edit it.
apiVersion: autopilot-sandbox/v1
kind: Workspace
spec:
  objects: 1
  position:
    at: 1m50s
    stage: pending-pods
    branch: branch-1
    edits: 2
  branches:
  - name: main
    reached:
      at: 10m
    edits:
    - at: 1m
      commands:
      - do: pool general --nodes=4
    - at: 5m
      stage: before-scan
      commands:
      - apply:
          apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: api
          spec:
            replicas: 2
            selector:
              matchLabels:
                app: api
            template:
              metadata:
                labels:
                  app: api
              spec:
                containers:
                - name: api
                  image: app
                  resources:
                    requests:
                      cpu: "3"
  - name: branch-1
    parent: main
    forked: 1m30s
    reached:
      at: 1m50s
      stage: pending-pods
    edits:
    - at: 1m
      commands:
      - do: pool general --nodes=4
    - at: 1m30s
      commands:
      - do: pool general --max=4
      - do: kubectl scale deployment/web --replicas=12
---
apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata:
  name: spike
spec:
  description: A traffic spike waits two minutes for its new nodes. Compare it with spike-placeholders.
  admission: none
  autoscaler:
    profile: cce
  timing:
    nodeBoot: 2m
    nodeDelete: 30s
    podStart: 5s
    podStop: 5s
  nodePools:
  - name: general
    machine: c7n.xlarge.4
    nodes: 2
    min: 1
    max: 10
  timeline:
  - at: 2m
    do: kubectl scale deployment/web --replicas=8
  - at: 15m
    do: kubectl scale deployment/web --replicas=4
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 4
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - name: web
        image: web
        resources:
          requests:
            cpu: 1800m
            memory: 2Gi
