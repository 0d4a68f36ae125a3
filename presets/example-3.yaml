apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: example-3}
spec:
  description: >-
    CPU is rounded up to 500m, and the extra is shared in proportion. The init container asks for nothing, and gets
    the whole pod's requests. This is example 3 of the Autopilot page.
  admission: autopilot-2021
  autoscaler: {profile: cce}
  nodePools:
    - {name: general, machine: c7n.2xlarge.4, nodes: 1, min: 1, max: 3}
  expect:
    - {at: 0s, cpu: pod/example-3, container: app, is: 266m}
    - {at: 0s, cpu: pod/example-3, container: proxy, is: 125m}
    - {at: 0s, cpu: pod/example-3, container: logs, is: 109m}
    - {at: 0s, cpu: pod/example-3, container: setup, is: 500m}
    - {at: 0s, running: pod/example-3, is: 1}
---
apiVersion: v1
kind: Pod
metadata: {name: example-3}
spec:
  initContainers:
    - {name: setup, image: setup}
  containers:
    - {name: app, image: app, resources: {requests: {cpu: 170m, memory: 512Mi, ephemeral-storage: 10Mi}}}
    - {name: proxy, image: proxy, resources: {requests: {cpu: 80m, memory: 512Mi, ephemeral-storage: 10Mi}}}
    - {name: logs, image: logs, resources: {requests: {cpu: 70m, memory: 512Mi, ephemeral-storage: 10Mi}}}
