package store

import (
	"context"
	"database/sql/driver"
)

// A watchedConnector makes connections that pass the errors of their queries through a function. So
// the store hears of damage that any game's read meets, and no caller has to report it.
type watchedConnector struct {
	driver.Connector
	watch func(error) error
}

// sqliteConn has the optional methods that package sql finds on the driver's connections.
type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
	driver.Validator
}

type watchedConn struct {
	sqliteConn
	watch func(error) error
}

type watchedRows struct {
	driver.Rows
	watch func(error) error
}

func (c watchedConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, c.watch(err)
	}
	return watchedConn{conn.(sqliteConn), c.watch}, nil
}

func (c watchedConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	rows, err := c.sqliteConn.QueryContext(ctx, query, args)
	if err != nil {
		return nil, c.watch(err)
	}
	return watchedRows{rows, c.watch}, nil
}

func (r watchedRows) Next(row []driver.Value) error { return r.watch(r.Rows.Next(row)) }
