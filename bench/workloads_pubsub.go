package main

import "fmt"

const (
	publishChannel      = "news"
	publishPayloadBytes = 32
)

// A PUBLISH counts once every subscriber has read it.
func publishWorkloads() []workload {
	request := fmt.Sprintf("PUBLISH %s {data:%d}", publishChannel, publishPayloadBytes)
	data := dataset{fill: "SET key:{key} {data:14}", keys: 1} // with none, a run would be one request
	to := func(subscribers int) workload {
		c := pipelined
		c.subscribers = subscribers
		return workload{fmt.Sprintf("publish-to-%d", subscribers), data, request, c, noZeros}
	}
	return []workload{to(1), to(200)}
}
