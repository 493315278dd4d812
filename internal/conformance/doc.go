// Package conformance checks from outside, over sockets, that Sorrel answers
// as Redis 8.8 does. Only its tests use it.
//
//   - TestTranscripts replays testdata/*.txt, and needs no Redis. To add a
//     case, write "## name" and its commands, then record the replies:
//     go test ./internal/conformance -run Transcripts/strings -record
//   - TestConversations is the same for several clients and their pushes, in
//     testdata/conversations.
//   - TestGenerated sends the same random commands to both servers, built from
//     Sorrel's own declarations. -commands and -seed choose the run.
//   - TestOutsideCases and TestCompatibilitySuite run the cases in the
//     directory that SORREL_OUTSIDE_TESTS names.
//   - TestReplay and TestEventsAreRedisNotifications check the journal's
//     frames and the events of the generated commands.
//   - TestLinearizable checks concurrent multi-key commands.
//
// Replies must match byte for byte unless rules.go states otherwise. With
// -subject redis a second Redis stands in for Sorrel: any difference is then a
// fault of the harness.
package conformance
