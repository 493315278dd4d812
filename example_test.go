package sorrel_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"strings"
	"time"

	"github.com/sorreldb/sorrel"
)

func Example() {
	db, err := sorrel.Open(sorrel.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	ctx := context.Background()

	if err := db.Set(ctx, "greeting", "hello", time.Minute); err != nil {
		log.Fatal(err)
	}
	fmt.Println(db.Get(ctx, "greeting"))
	_, err = db.Get(ctx, "farewell")
	fmt.Println(errors.Is(err, sorrel.ErrNotFound))
	// Output:
	// hello <nil>
	// true
}

func ExampleCommands_Do() {
	db, _ := sorrel.Open(sorrel.Options{})
	defer db.Close()
	ctx := context.Background()

	fmt.Println(db.Do(ctx, "RPUSH", "sizes", 30, 4, 200))
	sorted, err := db.Do(ctx, "SORT", "sizes", "DESC")
	fmt.Println(sorted.Strings(), err)
	// Output:
	// 3 <nil>
	// [200 30 4] <nil>
}

func ExampleCommands_Transaction() {
	db, _ := sorrel.Open(sorrel.Options{})
	defer db.Close()

	fmt.Println(db.Transaction(context.Background(),
		sorrel.Command{"DECRBY", "balance:ada", 10},
		sorrel.Command{"INCRBY", "balance:alan", 10},
	))
	// Output: [-10 10] <nil>
}

func ExampleDB_Watch() {
	db, _ := sorrel.Open(sorrel.Options{})
	defer db.Close()
	ctx := context.Background()
	_ = db.Set(ctx, "name", "ada", 0)

	err := db.Watch(ctx, []string{"name"}, func(c *sorrel.Conn) error {
		name, err := c.Get(ctx, "name")
		if err != nil {
			return err
		}
		_, err = c.Transaction(ctx, sorrel.Command{"SET", "name", strings.ToUpper(name)})
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(db.Get(ctx, "name"))
	// Output: ADA <nil>
}

func ExampleDB_Subscribe() {
	db, _ := sorrel.Open(sorrel.Options{})
	defer db.Close()
	ctx := context.Background()

	news, err := db.Subscribe(ctx, "news")
	if err != nil {
		log.Fatal(err)
	}
	defer news.Close()
	_, _ = db.Publish(ctx, "news", "it works")
	message, err := news.Receive(ctx)
	fmt.Println(message.Channel, message.Payload, err)
	// Output: news it works <nil>
}

func ExampleDB_Serve() {
	db, err := sorrel.Open(sorrel.Options{Dir: "data", Settings: map[string]string{"maxclients": "100"}})
	if err != nil {
		log.Fatal(err)
	}
	l, err := net.Listen("tcp", "127.0.0.1:6379")
	if err != nil {
		log.Fatal(err)
	}
	// This returns when a client sends SHUTDOWN.
	if err := errors.Join(db.Serve(l), db.Close()); err != nil {
		log.Fatal(err)
	}
}
