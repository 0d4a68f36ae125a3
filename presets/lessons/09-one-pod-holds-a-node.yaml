apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: one-pod-blocks-a-node}
spec:
  description: >-
    Five nearly empty nodes stay, for six reasons.
  admission: none
  autoscaler: {profile: cce}
  timing: {nodeBoot: 3m}
  nodePools:
    - {name: big, capacity: {cpu: 16, memory: 64Gi}, nodes: 1, autoscaling: false}
    - {name: small, capacity: {cpu: 4, memory: 16Gi}, nodes: 5, max: 5}
  timeline:
    - {at: 0s, do: "annotate node/small-1 cluster-autoscaler.kubernetes.io/scale-down-disabled=true"}
---
apiVersion: autopilot-sandbox/v1
kind: Lesson
spec:
  title: One pod blocks a node
  misconception: Under 50% means gone.
  setting: >-
    Five small nodes have one 200m pod each: a web server, an export, a database, DNS and an operator's queue. big has
    room for them all.
  prediction:
    question: How many are left after an hour?
    measure: {nodes: small}
    choices:
      - {say: None, is: 0}
      - {say: "One: a pool keeps its last node", is: 1}
      - {say: "Two: the database's and DNS's", is: 2}
      - {say: All five, is: 5}
    answer: All five
  run: 1h
  watch:
    - at: 1m
      say: >-
        Under 50% only makes a node a candidate. The words beside each bar say what keeps it, and a ! marks the pod that
        is to blame. small-1 has none: the node itself is protected.
      point: node/small-1
      expect: [{blockers: small-1, is: ScaleDownDisabledAnnotation}]
    - at: 1h
      say: >-
        small-3 has two reasons: db is marked as not safe to evict, and its budget allows no eviction. A real autoscaler
        logs only the first, so the second shows when you have cleared that.
      point: node/small-3
      expect: [{blockers: small-3, is: "NotSafeToEvictAnnotation, NotEnoughPdb"}]
  explanation: >-
    Five nodes stay, for six reasons, and one reason can hide another. Up and down show each node's.
  by: 2h
  fromStart: true
  mayChange:
    - object: node/small-1
      fields: [annotations.cluster-autoscaler.kubernetes.io/scale-down-disabled]
      say: small-1's protection
    - object: pod/export-*
      fields: [annotations.cluster-autoscaler.kubernetes.io/safe-to-evict]
      say: the safe-to-evict mark on export and db
    - object: pod/db-*
      fields: [annotations.cluster-autoscaler.kubernetes.io/safe-to-evict]
      say: the safe-to-evict mark on export and db
    - object: deployment/export
      fields: [annotations.cluster-autoscaler.kubernetes.io/safe-to-evict]
      say: the safe-to-evict mark on export and db
    - object: deployment/db
      fields: [annotations.cluster-autoscaler.kubernetes.io/safe-to-evict]
      say: the safe-to-evict mark on export and db
    - {object: deployment/db, fields: [replicas]}
    - {object: deployment/kube-system/dns, fields: [nodeSelector, affinity, nodeName], say: where dns runs}
    - {object: pod/kube-system/dns-*, actions: [delete], say: where dns runs}
    - {object: node/small-4, actions: [drain], say: where dns runs}
    - {setting: skip-nodes-with-custom-controller-pods, say: one setting}
  tasks:
    - say: Clear the reasons one by one, and let the autoscaler remove the nodes. First small-1, whose protection `P` ends.
      at: 1m
      point: node/small-1
      goals:
        - {say: small-1 goes, node: small-1, is: gone}
      hints:
        - With the cursor on small-1, press a capital P.
      solution:
        - {at: 0s, do: annotate node/small-1 cluster-autoscaler.kubernetes.io/scale-down-disabled-}
      wrong:
        - do:
            - annotate node/small-1 cluster-autoscaler.kubernetes.io/scale-down-disabled-
            - scale deployment/db --replicas=2
            - drain small-1
            - drain small-2
            - drain small-3
            - drain small-4
            - drain small-5
          feedback: Draining by hand empties this node once, and leaves the reason for the next. Clear the reason.
        - do: [delete node/small-1]
          feedback: The nodes are the autoscaler's to remove. Clear the reason why it does not.
    - say: export is marked as not safe to evict, though it is. `y` opens its YAML; take the annotation out.
      at: 1m
      point: deployment/export
      goals:
        - {say: small-2 goes, node: small-2, is: gone}
      hints:
        - Delete the line with safe-to-evict, or make it "true". f finds fixes too.
      solution:
        - {at: 0s, do: annotate pod/export-1 cluster-autoscaler.kubernetes.io/safe-to-evict-}
      wrong:
        - do: [delete pod/export-1]
          feedback: Its replacement has the same mark, and blocks whichever node it lands on.
    - say: db has the same mark, and a budget that must stay. Clear both reasons, with `y` and `s`.
      at: 1m
      point: deployment/db
      goals:
        - {say: small-3 goes, node: small-3, is: gone}
        - {say: db has a pod to spare, running: deployment/db, atLeast: 2}
        - {say: Its budget is never breached, underBudget: pdb/db, is: 0s}
      hints:
        - The budget wants one pod running. With two replicas, it can spare one.
      solution:
        - {at: 0s, do: annotate pod/db-1 cluster-autoscaler.kubernetes.io/safe-to-evict-}
        - {at: 0s, do: scale deployment/db --replicas=2}
      wrong:
        - do: [annotate pod/db-1 cluster-autoscaler.kubernetes.io/safe-to-evict-]
          when: {blockers: small-3, is: NotEnoughPdb}
          feedback: "There is the second reason: with one replica, db's budget allows no eviction."
        - do: [delete pdb/db]
          feedback: Without its budget, a scale-in could take the database's only pod.
        - do:
            - >-
              patch pdb/db -p '{"spec":{"minAvailable":0}}'
          feedback: A budget of 0 protects nothing. Give it a pod to spare.
    - say: The autoscaler never moves a kube-system pod, so move dns to big yourself. `r` drains its node.
      at: 1m
      point: node/small-4
      goals:
        - {say: small-4 goes, node: small-4, is: gone}
        - {say: dns runs, running: deployment/kube-system/dns, is: 1}
      hints:
        - With the cursor on small-4, press r. The scheduler prefers the emptiest node.
      solution:
        - {at: 0s, do: drain small-4}
    - say: queue belongs to an operator, which the autoscaler does not trust to replace it. `5` has a setting for that.
      at: 1m
      point: node/small-5
      goals:
        - {say: No small node is left, nodes: small, is: 0}
        - {say: No pod is Pending, pending: all, is: 0}
      hints:
        - In the settings, / filters the list. Look for third-party pod controllers.
      solution:
        - {at: 0s, do: set skip-nodes-with-custom-controller-pods=false}
---
# Free to move, but its node is protected.
apiVersion: v1
kind: Pod
metadata:
  name: web-1
  labels: {app: web}
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]
spec:
  nodeName: small-1
  containers: [{name: web, image: web, resources: {requests: {cpu: 200m, memory: 256Mi}}}]
---
# Not safe to evict.
apiVersion: v1
kind: Pod
metadata:
  name: export-1
  labels: {app: export}
  annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: export, controller: true}]
spec:
  nodeName: small-2
  containers: [{name: export, image: export, resources: {requests: {cpu: 200m, memory: 256Mi}}}]
---
# Not safe to evict, and a budget with nothing to spare.
apiVersion: v1
kind: Pod
metadata:
  name: db-1
  labels: {app: db}
  annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: db, controller: true}]
spec:
  nodeName: small-3
  containers: [{name: db, image: db, resources: {requests: {cpu: 200m, memory: 256Mi}}}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db}
spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}
---
# In kube-system, and not a DaemonSet's.
apiVersion: v1
kind: Pod
metadata:
  name: dns-1
  namespace: kube-system
  labels: {app: dns}
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: dns, controller: true}]
spec:
  nodeName: small-4
  containers: [{name: dns, image: dns, resources: {requests: {cpu: 200m, memory: 256Mi}}}]
---
# A third-party controller's.
apiVersion: v1
kind: Pod
metadata:
  name: queue-1
  labels: {app: queue}
  ownerReferences: [{apiVersion: example.com/v1, kind: QueueCluster, name: queue, controller: true}]
spec:
  nodeName: small-5
  containers: [{name: queue, image: queue, resources: {requests: {cpu: 200m, memory: 256Mi}}}]
