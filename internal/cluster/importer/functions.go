package importer

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/rdb"
)

// libraries returns the source of every library that any primary has. Each group of Sorrel's is to have them all.
func (im *importer) libraries(ctx context.Context, shards []shard) ([]string, error) {
	code, owner := map[string]string{}, map[string]string{}
	for _, s := range shards {
		info, err := im.source.ask(ctx, s.addr, []string{"INFO", "server"})
		if err != nil {
			return nil, err
		} else if strings.HasPrefix(infoField(info.Text, "redis_version"), "6.") {
			continue
		}
		reply, err := im.source.ask(ctx, s.addr, []string{"FUNCTION", "LIST", "WITHCODE"})
		if err != nil {
			return nil, err
		}
		for _, library := range reply.Items {
			name, text := library.Field("library_name").Text, library.Field("library_code").Text
			if known, ok := code[name]; ok && known != text {
				return nil, hopelessf("the library %.200q differs between %s and %s: load the right one on both", name, owner[name], s.addr)
			}
			code[name], owner[name] = text, s.addr
		}
	}
	var sources []string
	for _, name := range slices.Sorted(maps.Keys(code)) {
		if err := checkLibraries(code[name]); err != nil {
			return nil, hopelessf("the library %.200q does not load in Sorrel: %w", name, err)
		}
		sources = append(sources, code[name])
	}
	return sources, nil
}

func checkLibraries(sources ...string) error {
	return command.CheckLibraries(sources, slog.New(slog.DiscardHandler))
}

func (t *target) loadLibraries(ctx context.Context, sources []string) error {
	if len(sources) == 0 {
		return nil
	}
	return t.tell(ctx, t.groups, "FUNCTION", "RESTORE", string(rdb.AppendFunctions(nil, sources)), "REPLACE")
}
