apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: example-2}
spec:
  description: >-
    Three containers under the CPU minimum share the extra evenly. The pod lacks 40m, and the odd millicore goes to
    the first. This is example 2 of the Autopilot page.
  admission: autopilot-2021
  autoscaler: {profile: cce}
  nodePools:
    - {name: general, machine: c7n.2xlarge.4, nodes: 1, min: 1, max: 3}
  expect:
    - {at: 0s, cpu: pod/example-2, container: app, is: 84m}
    - {at: 0s, cpu: pod/example-2, container: proxy, is: 83m}
    - {at: 0s, cpu: pod/example-2, container: logs, is: 83m}
    - {at: 0s, running: pod/example-2, is: 1}
---
apiVersion: v1
kind: Pod
metadata: {name: example-2}
spec:
  containers:
    - {name: app, image: app, resources: {requests: {cpu: 70m, memory: 512Mi, ephemeral-storage: 10Mi}}}
    - {name: proxy, image: proxy, resources: {requests: {cpu: 70m, memory: 512Mi, ephemeral-storage: 10Mi}}}
    - {name: logs, image: logs, resources: {requests: {cpu: 70m, memory: 512Mi, ephemeral-storage: 10Mi}}}
