apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: zone-outage}
spec:
  description: >-
    A zone goes down: web moves on, and a database waits for its disk. Pods are evicted after their 5 minute
    toleration. The autoscaler tries the dead zone, backs off, and grows in another. db-0's volume is in zone-a, so
    it runs again only when that is back.
  admission: none
  autoscaler: {profile: cce}
  nodePools:
    - {name: general, machine: c7n.xlarge.4, zones: [zone-a, zone-b, zone-c], nodes: 3, min: 3, max: 8}
  timeline:
    - {at: 2m, fault: zone-down, zone: zone-a, until: 20m}
  expect:
    - {at: 3m, running: deployment/web, is: 4}
    - {at: 7m, first: Evicted, is: 7m}
    - {at: 12m, running: deployment/web, is: 6}
    - {at: 19m, pending: statefulset/db, is: 1}
    - {at: 21m, running: statefulset/db, is: 1}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  serviceName: db
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers:
        - {name: db, image: db, resources: {requests: {cpu: 500m, memory: 2Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 6
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: web, image: web, resources: {requests: {cpu: 1500m, memory: 2Gi}}}
