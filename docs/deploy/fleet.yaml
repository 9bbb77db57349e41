apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: playset
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: default
          portPolicy: Dynamic
          containerPort: 7777
          protocol: UDP
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      template:
        spec:
          containers:
            - name: playset
              image: playset-server # replace it with the name that you pushed the image under
              args: [elimination, --agones, --key, /secrets/server.key, --admin, /tmp/admin.sock,
                     --json, --timestamps, --skip-events, input]
              securityContext: { readOnlyRootFilesystem: true }
              resources:
                requests: { cpu: 250m, memory: 128Mi }
              volumeMounts:
                - { name: key, mountPath: /secrets, readOnly: true }
                - { name: tmp, mountPath: /tmp }
          volumes:
            - name: tmp
              emptyDir: {}
            - name: key
              secret: { secretName: playset-key }
