apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: hpa}
spec:
  description: >-
    Load rises, the HPA adds pods and the autoscaler adds nodes. As in CCE's walk-through, one node comes for a
    pending pod, and one by the pool's rule at 70%. The load and the system pods are invented, and the HPA is
    upstream's, without CCE's dead band.
  admission: none
  autoscaler: {profile: cce}
  nodePools:
    - name: general
      machine: s7n.large.2
      nodes: 2
      min: 1
      max: 6
      rules: [{cpu: 70, add: 1}]
  loads:
    - target: deployment/web
      steps:
        - {at: 0s, value: 50m}
        - {at: 2m, value: 950m}
        - {at: 7m, value: 1450m}
        - {at: 12m, value: 50m}
  expect:
    - {at: 1m, replicas: deployment/web, is: 1}
    - {at: 2m, replicas: deployment/web, is: 4}
    - {at: 2m, nodes: general, is: 3}
    - {at: 2m, pending: deployment/web, is: 1}
    - {at: 12m, replicas: deployment/web, is: 6}
    - {at: 12m, nodes: general, is: 4}
    - {at: 12m, pending: all, is: 0}
    - {at: 16m, replicas: deployment/web, is: 6}
    - {at: 17m, replicas: deployment/web, is: 1}
    - {at: 45m, nodes: general, is: 2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: metrics, namespace: kube-system}
spec:
  replicas: 1
  selector: {matchLabels: {app: metrics}}
  template:
    metadata: {labels: {app: metrics}}
    spec:
      containers:
        - {name: metrics, image: metrics, resources: {requests: {cpu: 1, memory: 256Mi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: dns, namespace: kube-system}
spec:
  replicas: 1
  selector: {matchLabels: {app: dns}}
  template:
    metadata: {labels: {app: dns}}
    spec:
      containers:
        - {name: dns, image: dns, resources: {requests: {cpu: 800m, memory: 256Mi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: web, image: web, resources: {requests: {cpu: 500m, memory: 200Mi}, limits: {cpu: 1}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 1
  maxReplicas: 100
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}
