apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: autopilot}
spec:
  description: >-
    Autopilot makes and removes its own nodes to suit the pods. There are no pools at the start. Spot pods and a
    separated workload each get nodes of their own, and the last pod would pass the limit on cores. The bill is by
    pod. Scale-in timing and the system pods' size are assumed.
  admission: autopilot-2021
  autoscaler:
    profile: autopilot
    settings: {cores-total: "32"}
  timeline:
    - {at: 3m, scale: deployment/batch, replicas: 4}
    - {at: 6m, scale: deployment/payments, replicas: 2}
    - {at: 9m, scale: deployment/giant, replicas: 1}
    - {at: 12m, scale: deployment/giant, replicas: 0}
    - {at: 12m, scale: deployment/batch, replicas: 0}
  expect:
    - {at: 0s, cpu: deployment/web, is: 750m}
    - {at: 3m, running: deployment/web, is: 3}
    - {at: 6m, running: deployment/batch, is: 4}
    - {at: 9m, running: deployment/payments, is: 2}
    - {at: 11m, pending: deployment/giant, is: 1}
    - {at: 20m, first: ScaleIn, is: 16m10s}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: web, image: web, resources: {requests: {cpu: 660m, memory: 1Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: batch}
spec:
  replicas: 0
  selector: {matchLabels: {app: batch}}
  template:
    metadata: {labels: {app: batch}}
    spec:
      nodeSelector: {cloud.google.com/gke-spot: "true"}
      containers:
        - {name: batch, image: batch, resources: {requests: {cpu: 1, memory: 4Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: payments}
spec:
  replicas: 0
  selector: {matchLabels: {app: payments}}
  template:
    metadata: {labels: {app: payments}}
    spec:
      nodeSelector: {team: payments}
      tolerations: [{key: team, operator: Equal, value: payments, effect: NoSchedule}]
      containers:
        - {name: payments, image: payments, resources: {requests: {cpu: 500m, memory: 2Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: giant}
spec:
  replicas: 0
  selector: {matchLabels: {app: giant}}
  template:
    metadata: {labels: {app: giant}}
    spec:
      containers:
        - {name: giant, image: giant, resources: {requests: {cpu: 24, memory: 48Gi}}}
