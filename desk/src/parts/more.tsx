import { Button, Center } from "@mantine/core";
import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

/** Loads a list's next page, if it has one. */
export function More({ list }: { list: UseInfiniteQueryResult }): ReactNode {
  return (
    list.hasNextPage && (
      <Center p="sm">
        <Button variant="default" size="xs" loading={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
          Show more
        </Button>
      </Center>
    )
  );
}
