package cluster_test

import (
	"testing"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/cluster/clustertest"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/vfs"
)

func TestARestoredGroupServesOnlyWhatIsStillItsOwn(t *testing.T) {
	t.Parallel()
	t.Run("keeper", func(t *testing.T) { restore(t, 0) })
	t.Run("other", func(t *testing.T) { restore(t, 1) })
}

func restore(t *testing.T, which int) {
	c := clustertest.Start(t, 2, 1, stressed()...)
	sound, restored := c.Groups[1-which], c.Groups[which]
	own, others := slot.Slot(which*8192), slot.Slot((1-which)*8192)
	given, taken := slots(own, own+99), slots(others, others+99)
	gone, kept, lost := keysIn(given, 1)[0], keysIn(slots(own+100, own+999), 1)[0], keysIn(taken, 1)[0]
	for _, key := range []string{gone, kept, lost} {
		sound.Do("SET", key, "old")
	}
	node := restored.Nodes[0]
	node.Kill()
	backup := node.Disk.Kill()
	node.Disk = backup.Kill()
	node.Start()
	want(t, c, restored, sound, given)
	settle(t, c)
	want(t, c, sound, restored, taken)
	settle(t, c)
	sound.Do("SET", gone, "new")

	node.Kill()
	node.Disk = backup.Kill()
	node.Start()
	awaitProblem(t, c, restored, "restored from a backup")
	if got, other := restored.Do("GET", gone).Text, restored.Do("GET", kept).Text; got != "new" || other != "old" {
		t.Errorf("got %q and %q", got, other)
	}
	if node.Server.Engine().SlotCounts()[slot.Of([]byte(gone))] != 1 {
		t.Error("it has deleted a key that may be the only copy")
	}
	must(t, c.Client().Accept(c.Context(), restored.ID()))
	audit(t, c, []string{gone, kept})
}

// The restored source no longer knows that it released the piece, and tells the keeper that it gave it up.
func TestASourceRestoredInTheMiddleOfAPieceIsNotASecondOwner(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, stressed()...)
	wire := newTripwire(c, cluster.Faults{})
	to, from := c.StartGroup(1), c.StartGroup(1)
	c.Create(to, from)
	node := from.Nodes[0]
	backup := node.Disk.Kill()
	wire.arm(cluster.Owned)
	want(t, c, from, to, slots(9000, 9099))
	wire.await(t)
	node.Kill()
	node.Disk = backup
	node.Start()
	awaitProblem(t, c, to, "restored from a backup")
	if served := to.Leader().Server.Instance().ServedSlots(); served != slots(0, 8191) {
		t.Errorf("the target serves %v", served)
	}
	must(t, c.Client().Accept(c.Context(), to.ID()))
	audit(t, c, nil)
}

func TestALostGroupIsReplaced(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, stressed()...)
	wire := newTripwire(c, cluster.Faults{})
	keeper, lost := c.StartGroup(1), c.StartGroup(1)
	c.Create(keeper, lost)
	key, id, node := keysIn(slots(0, 99), 1)[0], lost.ID(), lost.Nodes[0]
	keeper.Do("SET", key, "value")
	wire.arm(cluster.Released)
	want(t, c, keeper, lost, slots(0, 99))
	trip := wire.await(t)

	// A new group at the same address is not taken for the old one.
	node.Kill()
	node.Disk = vfs.NewMem(node.Dir)
	node.Start()
	close(trip.resume)
	awaitProblem(t, c, keeper, "another group answers")
	operator := c.ClientOf(keeper)
	must(t, operator.Forget(c.Context(), id))
	heir, err := operator.Add(c.Context(), node.Address)
	if must(t, err); heir.Slots != slots(8192, 16383) {
		t.Errorf("the new group has %v", heir.Slots)
	}
	audit(t, c, []string{key})
}
